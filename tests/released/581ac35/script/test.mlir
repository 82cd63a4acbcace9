// RUN: cp -R '%S/.' '%t' && cd '%t' && python3 reduced.py
// END.
