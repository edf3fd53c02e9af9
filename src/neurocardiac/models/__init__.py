"""Decoders behind one interface. They know no protocol."""
