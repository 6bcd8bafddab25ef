"""What several modules ask of the records: which disagree, which are rules, which concern a file, which still hold."""
