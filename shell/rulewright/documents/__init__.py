"""Collections of documents: the index, search, thesauri and soft links."""
