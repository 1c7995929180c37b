"""callmem beside its peers: python -m loadtest.peers"""
