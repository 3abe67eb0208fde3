"""Web archives: writing, indexing, matching and replaying WARC, WACZ and HAR."""
