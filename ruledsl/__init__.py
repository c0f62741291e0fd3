"""Label utterances and cut dialogues into topics, with rules that people can read."""
