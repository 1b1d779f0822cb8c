"""Find what ordinary commits have to say about some lines, in a repository with no records too."""
