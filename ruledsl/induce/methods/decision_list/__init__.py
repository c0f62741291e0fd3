"""A first-match list, fitted to a linear model's answers on recombined examples."""
