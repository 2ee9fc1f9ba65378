"""Times Troth beside its peers."""
