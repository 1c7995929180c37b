2
acmekkkkkkkkkkkkkkkk 