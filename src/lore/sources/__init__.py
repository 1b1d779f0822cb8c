"""Read statements from the places where a project keeps them."""
