"""Kidron, Schechner and Elad, "Pixels that Sound", CVPR 2005, as Izadinia, Saleemi and Shah run it."""
