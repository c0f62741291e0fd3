"""`--method c45`: a C4.5 decision tree (Quinlan 1993), written as a first-match list."""
