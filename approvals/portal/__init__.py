"""The reviewers' and administrators' pages."""
