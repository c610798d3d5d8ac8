"""The Ratings tab: what aired, how it did, and what to change."""
