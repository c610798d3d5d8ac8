"""The fuzzy knowledge base: inference, tuning, equations and composite rules."""
