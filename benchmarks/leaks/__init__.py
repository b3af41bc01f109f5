"""The leak finders: their noise on real code, their speed, and what they find."""
