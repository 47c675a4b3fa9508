# Rows in a page of any of the console's lists.
PAGE = 25
