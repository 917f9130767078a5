"""Installing the hooks and the filter, and checking that git would really reach them.

`repository` and `all_repositories` are the two things that `install` can set up, and both write `hook_files`.
`check` follows git from a commit or a push to thoughtleaks. The modules on the filter serve `track`.
"""
