"""Several readers' estimates under several tests, by Obuchowski and Rockette's method."""
