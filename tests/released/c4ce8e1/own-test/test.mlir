// RUN: sh '%S/repro.sh'
// END.
