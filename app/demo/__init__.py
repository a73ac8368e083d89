"""A synthetic corpus, a run and a study, to try the product on."""
