set expandtab tabstop=2 shiftwidth=2
