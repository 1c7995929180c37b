b
acmekkkkkkkkkkkkkkkk 