"""The site's own pages: set-up, people, profile and backups."""
