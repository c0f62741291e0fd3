"""`--method list`: a decision list (Rivest 1987), learned by distillation.

A linear teacher labels many recombinations of the examples, and the list is fitted to those soft
labels by local search. Compare model compression (Bucila, Caruana and Niculescu-Mizil 2006).
"""
