PAGE_SIZE = 50  # Rows on a page of any list.
