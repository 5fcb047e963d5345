# The tests hold manifests that are broken on purpose.
exclude: [__tests__]
