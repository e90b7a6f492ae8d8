from memory.grounding.text import load_phrases

PHRASES = load_phrases("decisions.language", "data/phrases.toml")
