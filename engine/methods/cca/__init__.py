"""Izadinia, Saleemi and Shah, "Multimodal Analysis for Identification and Segmentation of Moving-Sounding
Objects", IEEE Transactions on Multimedia, 2013."""
