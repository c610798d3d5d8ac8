"""The season planner: allocates licences to strips and single slots over several weeks at once."""
