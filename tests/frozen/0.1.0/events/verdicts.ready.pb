‚
acmekkkkkkkkkkkkkkkk 