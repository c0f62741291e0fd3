"""Program and positions to decisions and their explanations."""
