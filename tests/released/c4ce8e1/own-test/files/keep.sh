#!/bin/sh
grep -q convolution "$1"
