#!/bin/sh
find "$1" -type f | wc -l
echo "$2 as $(id -un)"
