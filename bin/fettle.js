#!/usr/bin/env node
require('../dist/launcher.cjs').load('fettle#cli', 'ad-hoc').main('fettle');
