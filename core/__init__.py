"""Domain logic and storage. This package does not import Qt."""
