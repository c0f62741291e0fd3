"""`--method paper`: the n-gram rules of Kumamoto and Ito (1999)."""
