"""How two rule files differ in what they answer."""
