"""Rankers that cut features: stumps, trees and forests."""
