J
acmekkkkkkkkkkkkkkkk 