#!/usr/bin/env node
require('../dist/launcher.cjs').load('fettle#cli').main('fettle-links');
