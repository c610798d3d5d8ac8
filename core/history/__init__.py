"""Inference of the channel, its titles and its regular week from imported ratings."""
