"""The four live charts under the grid."""
