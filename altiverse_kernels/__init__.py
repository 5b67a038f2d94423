"""What the other packages compile and cache with. It imports none of them."""
