"""Backups: one zip file that holds the database as SQL, the uploads and a manifest."""
