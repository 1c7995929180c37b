‚
acmekkkkkkkkkkkkkkkk 