r
acmekkkkkkkkkkkkkkkk 