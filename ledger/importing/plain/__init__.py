"""Works out the shape and the columns of a list of invoices that no package's layout describes."""
