"""Where captures are kept: their files, the index, and the dataset that joins the two."""
