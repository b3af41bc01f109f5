"""The oracles. `base` defines their types and `registry` lists them."""
