"""From images to graphs: page geometry, field location and cuts."""
