"""What the Array API standard leaves to each library: gradients, precision and loops."""
