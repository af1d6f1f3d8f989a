"""Class labels and tags, in the forms that the supervised methods need."""
