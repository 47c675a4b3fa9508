"""After a restore: finding out what was sent since the backup, so that nothing is booked twice."""
