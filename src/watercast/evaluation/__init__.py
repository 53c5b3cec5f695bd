"""Walking forward through origins, and scoring what was issued."""
