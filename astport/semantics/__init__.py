"""What a file's text means, worked out once from tokens, facts and the catalog, for all passes to share."""
